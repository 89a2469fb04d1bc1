"""The frozen suites, an agent's score on one, and the scoreboard."""

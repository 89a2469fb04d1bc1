"""The method `lookahead`: learning the values of positions by TD(λ), for a policy that searches by them."""

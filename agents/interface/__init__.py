"""What an agent is: the methods that users write, and the one form in which all other code sees it."""

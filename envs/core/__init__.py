"""What every game and every user of one shares: the contract, the loop and the state's header."""

"""Playing by a network that judges positions: what every game shares of that."""

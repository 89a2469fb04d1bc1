"""Pictures of positions: shapes that any game can draw with, and the ways to show them."""

"""Records as a person might type them."""

import json

# One round of ZOO, scored by the clock. Player 1 has the last decision: the moose would beat player 0's lynx.
BLUNDER = ["0 route asia cw", "0 roll", "dice 1", "0 pay", "1 route asia cw", "1 roll", "dice 2", "1 pass"]
BLUNDER_OPTIONS = {"players": 2, "max_rounds": 1, "offers_per_turn": 0}


def typed(folder, game, lines, **options):
    """The path of a record made of lines such as "0 roll" and "dice 4"."""
    entries = [{"format": 1, "game": game, "options": options}]
    entries += [{"seat": int(line[0]), "move": line[2:]} if line[0].isdigit() else {"chance": line} for line in lines]
    path = folder / "typed.jsonl"
    path.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    return path

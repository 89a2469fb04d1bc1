"""`Habit` under its first path. `zoogym.agents` has it too."""

from zoogym.agents.habits.habit import Habit

__all__ = ["Habit"]

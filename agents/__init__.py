"""Players: scripted ones, saved policies and users' own."""

from zoogym.agents.frozen.policies import LookaheadPolicy
from zoogym.agents.habits.habit import Habit
from zoogym.agents.loading.load import as_search, load_agent
from zoogym.agents.loading.save import save_policy
from zoogym.agents.networks.effects_agent import EffectsAgent
from zoogym.agents.networks.policy import Policy
from zoogym.agents.networks.torch_agent import TorchAgent
from zoogym.agents.protocols import Agent, Decisions
from zoogym.agents.search.agent import MoveEstimate, SearchAgent
from zoogym.agents.search.planning.policy import PlanningPolicy
from zoogym.agents.text.agent import TextAgent
from zoogym.envs.core.player import AgentError

__all__ = ["Agent", "AgentError", "Decisions", "Habit", "LookaheadPolicy", "Policy", "as_search", "load_agent"]
__all__ += ["EffectsAgent", "MoveEstimate", "PlanningPolicy", "SearchAgent", "TextAgent", "TorchAgent", "save_policy"]

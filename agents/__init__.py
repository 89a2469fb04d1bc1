"""Players: scripted ones, saved policies and users' own."""

from zoogym.agents.loading import as_search, load_agent
from zoogym.agents.planning.policy import PlanningPolicy
from zoogym.agents.policies.files import save_policy
from zoogym.agents.policies.lookahead import LookaheadPolicy
from zoogym.agents.policies.policy import Policy
from zoogym.agents.search.agent import MoveEstimate, SearchAgent
from zoogym.envs.core.agent import Agent, AgentError, Decisions

__all__ = ["Agent", "AgentError", "Decisions", "LookaheadPolicy", "Policy", "as_search", "load_agent"]
__all__ += ["MoveEstimate", "PlanningPolicy", "SearchAgent", "save_policy"]

"""Players: scripted ones, saved policies and users' own."""

from zoogym.agents.loading import as_search, load_agent
from zoogym.agents.policy import Policy
from zoogym.agents.zoo.lookahead_policy import LookaheadPolicy
from zoogym.envs.players import Agent, AgentError, Decisions

__all__ = ["Agent", "AgentError", "Decisions", "LookaheadPolicy", "Policy", "as_search", "load_agent"]

"""Players: scripted ones, saved policies and users' own."""

from zoogym.agents.loading import as_search, load_agent
from zoogym.agents.policy import Policy
from zoogym.envs.players import Agent, AgentError, Decisions

__all__ = ["Agent", "AgentError", "Decisions", "Policy", "as_search", "load_agent"]

"""Players: scripted ones, saved policies and users' own."""

from zoogym.agents.loading import load_agent
from zoogym.agents.policy import Policy
from zoogym.envs.players import Agent, AgentError, Decisions

__all__ = ["Agent", "AgentError", "Decisions", "Policy", "load_agent"]

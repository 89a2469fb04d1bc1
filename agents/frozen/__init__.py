"""What only released agents need: earlier layouts with their searches, and the suites' scripted test opponents.

Their play must never change. This folder builds on today's code, and nothing new builds on this folder.
"""

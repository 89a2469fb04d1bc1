"""An agent that is asked in words, such as a language model."""

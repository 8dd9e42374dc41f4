"""They render events and answer questions, and hold no logic of the agent's."""

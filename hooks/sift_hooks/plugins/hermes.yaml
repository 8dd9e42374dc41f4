name: sift
version: "1.0.0"
description: Gives the model the same facts from a command in fewer tokens.
provides_hooks:
  - transform_terminal_output
  - transform_tool_result

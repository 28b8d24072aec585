"""One module for each of the command's verbs. Each has add_to(verbs) and run(arguments)."""

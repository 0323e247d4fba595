"""What an author does with a scheme: `explain`, `sample`, `trace` and `prove`.

The commands and the methods of a loaded scheme both call the module of their name. Nothing here
prints or exits.
"""

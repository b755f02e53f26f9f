"""Records whose labels code can prove: one family a module, over one shared toolkit."""

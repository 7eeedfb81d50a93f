"""FUNAT (Tetko et al. 2008): the classes of the prototype whose pair scores best."""

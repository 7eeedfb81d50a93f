"""What may be learned: bias files, their checks and the refinement operator."""

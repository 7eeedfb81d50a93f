"""Four bacterial genomes, embedded for the demo."""

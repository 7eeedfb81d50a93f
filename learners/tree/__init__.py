"""The tree grower that all learners share."""

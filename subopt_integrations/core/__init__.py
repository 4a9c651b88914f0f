"""Set functions and the greedy that maximises them. Needs only numpy, and knows no text."""

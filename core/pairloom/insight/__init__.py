"""What the clusters, the pairs and the history of a project mean, in the expert's terms."""

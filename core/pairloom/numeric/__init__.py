"""Array routines that the features, the engine and the encoder share."""

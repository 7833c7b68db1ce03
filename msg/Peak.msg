# A further source in a block, from the bins that the earlier peaks don't explain. Stgcf describes the fields.
geometry_msgs/Point peak
float32 peak_coherence
int16[] correlations
float32 bins

# What the array heard in the 40 ms that end at the stamp. Positions are in the header's frame.
std_msgs/Header header
float32 speech                   # probability
Maps maps                        # the stGCF maps over the image, best first; none without a camera

geometry_msgs/Point peak         # the most coherent point in any direction
float32 peak_coherence           # negative if nothing was located

# These let the tracker score any point. See mpt_ros.geometry.microphones.
uint8[] channels
float32[] microphones            # x, y, z of each, in the array's frame
geometry_msgs/Pose array_pose
int16[] correlations             # every pair's GCC-PHAT; 16384 stands for 1
float32 bins                     # time-frequency bins that counted

Peak[] other_peaks               # of those who talk at the same time
bool muted                       # by mpt/robot_speaking
float32 level                    # the natural log of one microphone's RMS
float64 rotation                 # degrees by which a calibration has turned the microphones
uint8[] order                    # the channel in each place, with any that is left out of `channels`
Provenance provenance

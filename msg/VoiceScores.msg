# Who is on a track, by all its speech so far. With track 0, it only tells which names there are now.
uint32 track
builtin_interfaces/Time start    # of the latest speech that was scored
builtin_interfaces/Time end
string[] names
float32[] log_ratios             # how much likelier the track is to be each name's than a stranger's
uint32[] person_ids              # of those who have been heard before
float32[] person_log_ratios      # likewise for each of them
bool other_voice                 # the latest speech is not the person's own, nor another track's
uint32 owner                     # the other track whose voice it is, or 0

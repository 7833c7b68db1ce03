# 40 ms of one talker's own audio, with the other talkers and the noise suppressed. It comes only during their
# utterances. The blocks from before the tracker noticed that one had begun come all at once.
uint32 track
builtin_interfaces/Time end      # when the last sample was captured
float32[] samples                # 16 kHz mono, between -1 and 1
bool voiced                      # false in the pauses before, within and after the words
uint32[] rivals                  # the tracks whose speech may be in it too: those nearby, and those who speak

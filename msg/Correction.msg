# The calibration that the nodes use from now on, in the place of the settings'.
float64 rotation                 # as calibration.rotation
uint8[] order                    # as calibration.order
float64 audio_offset             # as audio.offset
float64 camera_offset            # as camera.offset

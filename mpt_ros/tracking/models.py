"""The tracker's constants, as a few named models.

`mpt fit` searches for the values that are marked `fitted`. The others are physical, or come from the papers. A spread
is a standard deviation, and one in `log` is of a natural logarithm.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from mpt_ros.cues import FACE_HEIGHT, FACE_SPREAD


def fitted(value: float, low: float, high: float) -> Any:
    """Declare a constant that `mpt fit` may move between those limits."""
    return field(default=value, metadata={"limits": (low, high)})


@dataclass(frozen=True)
class MotionModel:
    """A mouth is still or walking. A walker's velocity is an Ornstein-Uhlenbeck process."""

    speed: float = fitted(0.55, 0.3, 1.2)  # m/s, the spread of each level component of the velocity
    stride_time: float = fitted(2.0, 0.5, 4.0)  # s, their correlation time
    sway: float = 0.06  # m/√s of random walk on top
    vertical_speed: float = 0.08  # m/s
    vertical_time: float = 0.4  # s
    vertical_sway: float = 0.03  # m/√s
    still_sway: float = 0.5  # the share of that which someone still has
    start_rate: float = fitted(0.12, 0.03, 1.0)  # 1/s, at which someone still begins to walk
    stop_rate: float = 1.2  # 1/s, at which a walker stops, once slower than half the speed
    walking_when_seen: float = 0.7  # the probability that someone walks when they are first seen
    walking_when_heard: float = 0.35  # and when first heard, which needn't be as they come in


@dataclass(frozen=True)
class BodyModel:
    """How large faces are, and where mouths are."""

    face_height: float = FACE_HEIGHT  # m, of the detector's box around a face that looks at the camera
    face_spread: float = FACE_SPREAD  # log, between people and poses of the head
    face_time: float = 3.5  # s, the correlation time of one person's
    face_learning: float = 0.02  # the share of a person's own size that each face at a measured range renews
    mouth_height: float = 1.45  # m above the floor
    mouth_spread: float = 0.3  # m
    tall: float = 1.8  # m: few mouths are higher, while many who sit are lower
    tall_spread: float = 0.1  # m
    stature_spread: float = 0.06  # m, of one person's mouth about its usual height
    stature_time: float = 2.0  # s, over which that height follows the mouth
    stature_after: float = 0.4  # s of sight, after which it is known
    usual_range: float = 2.0  # m, of a talker who has never been seen
    range_spread: float = 0.45  # log
    personal_space: float = 1.2  # m from the sensors, within which someone out of sight seldom comes
    personal_spread: float = 0.2  # m
    half_width: float = 0.17  # m, of what one person hides of another


@dataclass(frozen=True)
class FilterModel:
    """How the particle filter uses its priors, and the errors that it can't average out."""

    prior_time_seen: float = 2.2  # s in which the priors on place and stature count once, while someone is seen
    place_time_unseen: float = 1.0  # s, likewise for the place while they aren't
    stature_time_unseen: float = 0.3  # s, and for the stature
    longest_stride: float = 0.13  # s for which particles that nothing has measured may be left to coast
    sliding: float = 0.3  # the share of the particles that try another range at each update
    seen_for: float = 0.3  # s after a sighting that someone still counts as seen
    ranged_for: float = 1.0  # s after it was measured that a range still counts as known
    calibration_error: float = 0.03  # m, in every direction
    range_drift: float = 0.2  # log/√s, at which a range that isn't measured becomes uncertain


@dataclass(frozen=True)
class ExistenceModel:
    """The probability that a track is a real person, who is still there."""

    departure: float = 0.4  # the hazard of leaving, over `tracker.memory`
    greatest_gain: float = fitted(8.0, 3.0, 30.0)  # of the odds in one scan, as clutter tends to repeat itself
    started_above: float = 0.01
    unproven: float = 0.85  # the most that it reaches while it may be one burst of clutter
    confirmed_above: float = 0.9
    ended_below: float = 0.1  # for a confirmed track
    trial: float = 1.5  # s that a track which isn't confirmed, or may be misplaced, may go without evidence
    surely_there: float = 0.5  # s since evidence, within which a track can have a duplicate
    same_azimuth: float = 0.15  # rad from the array, within which one is
    same_range: float = 4.0  # squared standard deviations, likewise
    same_place: float = 6.0  # squared standard deviations, within which a track is at an ignored source's
    forebear_gate: float = 4.0  # squared standard deviations of bearing, within which a new track may carry one on
    untracked: float = 1.0  # the expected number of people about who have no track
    spare_tracks: int = 3  # that aren't confirmed, beyond `max_people`


@dataclass(frozen=True)
class ActivityModel:
    """Speech and silence as a Markov chain for each track. Densities are against a source in any direction."""

    start_rate: float = fitted(1.2, 0.1, 5.0)  # 1/s, at which someone begins to speak while nobody else does
    resume_rate: float = 3.0  # 1/s more, for someone who has just been heard
    resume_time: float = 2.0  # s, over which that falls by e
    interruption_rate: float = fitted(0.45, 0.02, 1.5)  # 1/s, while somebody else speaks
    stop_rate: float = fitted(0.1, 0.02, 1.0)  # 1/s
    deaf_after: float = 0.25  # s without a block of audio, after which speech fades by e in each such time
    unvoiced: float = fitted(0.09, 0.005, 0.6)  # how often a block of speech is none to the detector, against silence
    stray: float = fitted(0.17, 0.03, 2.0)  # the density of peaks that miss those who speak
    stray_in_silence: float = fitted(1.3, 0.2, 5.0)  # and of those that come while no track speaks
    masking: float = fitted(0.85, 0.4, 1.5)  # how much of a talker's share of the peaks each other one takes
    rivalry: float = fitted(0.35, 0.05, 0.9)  # how much a peak counts against two speaking who both fit it
    vague_density: float = 3.0  # below which a peak fits anyone, and so makes no rivals


@dataclass(frozen=True)
class NoiseModel:
    """The log odds that a source which has never been seen is a voice, by the speech detector's probabilities."""

    prior: float = 0.4
    lookahead: int = 4  # blocks
    doubtful_speech: float = 0.6  # the probability up to which a block counts fully against
    doubtful_in_view: float = 0.92  # and where a camera shows nobody
    sure_speech: float = 0.97  # from which it counts fully for
    against: float = 0.9  # for each block
    support: float = 0.4  # while nobody else speaks, whose speech would explain it
    clear_bins: float = 35.0  # of a peak, below which it counts less against, as noise may be drowning a voice
    most_for: float = 6.0
    most_against: float = 4.0
    noise_below: float = -0.3  # at which a track is no longer published


@dataclass(frozen=True)
class TurnModel:
    """Turn-taking as a hidden Markov model (D'Arca et al., section 2.3)."""

    mean_turn: float = 4.0  # s
    pause_hazard: float = 1.0  # 1/s, the rate at which the floor changes hands in silence
    evidence_time: float = fitted(0.014, 0.01, 0.5)  # s in which the probabilities of speaking count once
    silent_holder: float = 0.02  # the likelihood that the floor is someone's who is silent, against one who speaks
    taken_above: float = 0.7  # the belief at which the floor moves


@dataclass(frozen=True)
class FaceModel:
    """What a tracklet says of a mouth. Densities are for a steradian and a unit of the log of the range."""

    face_error: float = 0.2  # face heights between the detector's mouth and the true one
    map_error: float = 0.6  # and where only a body or the Siamese maps give it
    body_spread: float = 0.16  # log, of the range that a body's size gives
    size_error: float = 0.3  # log; wider than one image's, as successive errors are alike
    sure_score: float = 0.85  # of the detector, below which a face is often partly hidden or turned away
    doubt_growth: float = 6.0  # times by which the size's error grows, for each unit of score below that
    depth_error: float = 0.02  # log
    tails: float = 4.0  # degrees of freedom of Student's t
    gate: float = 12.0  # squared standard deviations, which is 99% in three dimensions
    own_gate: float = 20.0  # and for the tracklet that a track has already
    least_weight: float = 0.1  # a tracklet with a lower attention weight is no sign of anyone
    weights_last: float = 0.5  # s
    detection_rate: float = 3.0  # 1/s, at which someone in plain view is found
    hidden_share: float = 0.05  # of that rate, behind another person
    longest_look: float = 0.5  # s that one image stands for
    newcomer_rate: float = 0.1  # density/s of people who have no track
    edge: float = 2.0  # face heights from the image's edge, within which people come in
    edge_gain: float = 4.0  # how much higher that rate and the next are there
    clutter_rate: float = 0.3  # density/s of faces that are none
    clutter_time: float = 0.06  # s
    continuity: float = 50.0  # how much likelier a track is to keep its tracklet than to take another
    certainty: float = 0.9  # the probability that a face is a track's, below which it starts another
    voice_certainty: float = 0.6  # likewise for a track that only its voice has held
    held_by_ear: float = 1.0  # s after it was heard that it counts as such, which is a pause for breath
    recent_certainty: float = 0.75  # and for one that was seen too recently for anyone to have taken its place
    recent: float = 0.5  # s
    peak_mass: float = 0.01  # of the particles that are reset to the fusion map's peak
    return_mass: float = 0.1  # of those that are put on a face that has reappeared
    return_share: float = 0.3  # and their share of all the particles


@dataclass(frozen=True)
class LipModel:
    """What lips say of speech. A change is that of their opening between two readings, in face heights."""

    talking_change: float = 0.011  # the median of someone who speaks
    silent_change: float = 0.0016  # and of someone who doesn't
    change_spread: float = 1.2  # log, about either
    greatest_evidence: float = 2.2  # the log-likelihood ratio of one reading, as people also smile, and mumble
    usual_gap: float = 0.13  # s between two readings
    longest_gap: float = 0.45  # s between two readings that are compared
    sync_time: float = 2.0  # s over which the changes are correlated with those of the sound's level
    sync_lags: tuple[float, ...] = (-0.08, 0.0, 0.08)  # s by which the sound may follow the lips
    chance_sync: float = 0.2  # the best of those correlations for lips that move to other words
    sync_gain: float = 1.5  # log-likelihood ratio for each unit of correlation above that
    voice_time: float = 0.3  # s over which a voice is taken to die away
    still_weight: float = 0.6  # of the evidence against speech, beside an array's
    moving_weight: float = 0.35  # and for it, which counts for less as listeners' lips move too
    unresolved: float = 0.12  # rad from a neighbour, within which both count in full
    # Whose the voice is, among those whom the microphones can't tell apart and someone who isn't seen.
    share_weight: float = 0.7  # of the evidence, with one microphone
    unseen_odds: float = 0.3  # of someone out of view, against one person who is in it
    pause_hazard: float = 3.0  # 1/s in silence, at which the talker changes among those
    loudspeaker_weight: float = 0.35  # of the evidence, where an array puts the voice at the face
    loudspeaker_odds: float = 0.02  # of a voice from behind that face
    loudspeaker_hazard: float = 0.3  # 1/s in silence, at which such a voice gives way to the face's own
    mean_turn: float = 4.0  # s


@dataclass(frozen=True)
class SoundModel:
    """What an acoustic peak says of a mouth. Its densities are against a source in any direction."""

    sharpness: float = fitted(3.5, 1.0, 8.0)  # log-likelihood for each unit of coherence and root of bins × pairs
    spare_bins: float = fitted(22.0, 1.0, 100.0)  # added to a peak's, as the field of a few is shrunk already
    sharpest: float = fitted(140.0, 30.0, 400.0)  # for each unit of coherence
    least_likelihood: float = 0.005  # that any peak has, wherever it points
    path_error: float = 0.005  # m: how well one block gives a pair's difference of path
    least_bearing_error: float = 0.03  # rad
    worst_bearing_error: float = 0.4  # rad
    least_range_error: float = 0.05  # log
    shared_error: float = 0.55  # the share of one block's error that stays, however many are heard
    grazing: float = 0.6  # the sine of the angle to a flat array's plane, below which echoes spoil that angle
    level: float = 0.2  # likewise amid a flat array, as the mean over its microphones
    prob_detect: float = fitted(0.81, 0.4, 0.95)  # that one of a block's peaks is a lone talker's
    miss_weight: float = fitted(0.3, 0.05, 1.0)  # the share of that which a miss counts against their being there
    clutter: float = fitted(0.85, 0.02, 4.0)  # false peaks in a block
    ordinary_place: float = 0.3  # the prior density above which a place is nothing against a mouth being there
    least_plausibility: float = fitted(0.058, 0.01, 0.3)  # of that, below which a peak is a machine's or an echo
    resolution: float = 5.0  # squared standard deviations from a track, within which a peak is no newcomer's
    echo_angle: float = 0.17  # rad of azimuth from a talker, within which a peak is no newcomer but an echo
    stale_after: float = 1.0  # s without evidence, after which a track must fit a peak well to have it
    least_stale_density: float = fitted(1.4, 1.0, 6.0)  # how well
    clutter_time: float = 0.26  # s: a clatter's length, and the time that it takes to learn a new noise
    further_clutter: float = fitted(3.3, 1.0, 20.0)  # times as many among a block's further peaks, for walls' echoes
    usual_coherence: float = 0.2  # of a peak at which the clutter is so
    clutter_fall: float = fitted(3.0, 0.5, 4.0)  # the power of the coherence that it falls with
    first_newcomers: float = fitted(0.037, 0.005, 0.5)  # peaks in a block from someone new, if no track speaks
    newcomers: float = fitted(0.02, 0.002, 0.1)  # and in any case
    peak_mass: float = fitted(0.05, 0.01, 0.2)  # of the particles that are reset to a wide array's peak on the track
    compact_peak_mass: float = fitted(0.015, 0.002, 0.2)  # and to a compact array's, which is wide
    peak_fall: float = 3.0  # squared standard deviations from the track over which those fall by e
    peak_spread: float = 0.35  # of the bearing's error: how widely such particles are put


@dataclass(frozen=True)
class AppearanceModel:
    """How one person's look varies, and how people's looks differ. Colours are logs: a brightness and two hues."""

    memory: float = 3.0  # s over which a track's colour is averaged
    own_brightness: float = 0.35  # the spread between two sightings of one person
    own_hue: float = 0.08
    all_brightness: float = 0.9  # the spread between two people
    all_hue: float = 0.5  # about grey
    grey_share: float = 0.5  # of people, whose hue is within `own_hue` of grey
    misread: float = 0.005  # the probability that a colour says nothing of who it is
    other_clothes: float = 0.006  # the likelihood ratio below which a colour isn't that of a track's clothes
    other_clothes_time: float = 0.6  # s of nothing but such colours, after which the track is on someone else
    look_alikes: float = 0.06  # the share of people who would pass for any given one
    own_stature: float = 0.07  # m
    all_stature: float = 0.22  # m
    own_face: float = 0.06  # log
    all_face: float = 0.12  # log
    changed_pose: float = 0.15  # the probability that a height or a size says nothing, as when someone has sat down


@dataclass(frozen=True)
class IdentityModel:
    """Which person is on which track. All but the times are log odds against someone new."""

    most_remembered: int = 100  # people who have gone
    period: float = 0.2  # s between assignments
    margin: float = 0.7  # by which an assignment must beat every other without it, to be made
    keep: float = 1.0  # for the person that a track has, so that one bad segment doesn't cost it
    return_prior: float = -2.0  # for each of those who left last
    recent_leavers: int = 3  # beyond which that falls as one over a person's rank
    least_likeness: float = -2.0  # that another look counts for, as people change their clothes
    look_hold: float = 0.75  # the most that a track holds its person by without a voice, so that one can correct it
    unsensed_time: float = 1.0  # s without evidence, over which the chance that a track has lost its person grows
    displacement: float = -3.0  # that a person who is on a sure track is really on another
    sure_hold: float = 3.0  # the evidence for a name on that track, below which that counts for less
    name_prior: float = -0.5  # for all the enrolled voices together
    proven: float = 4.0  # above which a name keeps the id that it took from its track's nameless person
    other_voice_time: float = 10.0  # s for which speech isn't put down to someone, after a voice that wasn't theirs
    owners_speech: float = 50.0  # how much likelier a voice makes it that its owner speaks, and not their neighbour
    unresolved: float = 0.1  # rad from the array, within which only the voice tells who of two speaks


@dataclass(frozen=True)
class Models:
    motion: MotionModel = field(default_factory=MotionModel)
    body: BodyModel = field(default_factory=BodyModel)
    filter: FilterModel = field(default_factory=FilterModel)
    existence: ExistenceModel = field(default_factory=ExistenceModel)
    activity: ActivityModel = field(default_factory=ActivityModel)
    noise: NoiseModel = field(default_factory=NoiseModel)
    turns: TurnModel = field(default_factory=TurnModel)
    face: FaceModel = field(default_factory=FaceModel)
    lips: LipModel = field(default_factory=LipModel)
    sound: SoundModel = field(default_factory=SoundModel)
    appearance: AppearanceModel = field(default_factory=AppearanceModel)
    identity: IdentityModel = field(default_factory=IdentityModel)

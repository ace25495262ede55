# Every parameter, at its default. Pass a changed copy as params_file:=FILE.

/**/camera:
  ros__parameters:
    # demo, a camera device, or a photo, video or bag.
    source: "demo"
    # The image topic to play, if a bag has several.
    bag_image_topic: ""
    # The depth topic to play, if several fit the image.
    bag_depth_topic: ""
    # The width to ask of a device, in pixels. (16 to 8192)
    width: 640
    # The height to ask of a device, in pixels. (16 to 8192)
    height: 480
    # The rate to ask of a device, and at which a last frame repeats. (1 to 120)
    rate_hz: 30.0
    # The frame that images are stamped with.
    frame_id: "mmec_camera_optical"
    # Turn the view with the simulated head.
    simulated_view: false

/**/pointing:
  ros__parameters:
    # The image topic, raw or compressed.
    image: "camera/image_raw"
    # The camera info topic. Empty: the one beside image.
    camera_info: ""
    # The depth topic, or none. Empty: the camera's own is found.
    depth: ""
    # Which edge of the image is up in the room. auto asks tf, and the person's posture. (auto, top,
    # left, bottom, right)
    image_up: "auto"
    # A folder with MediaPipe's four .tflite networks. Empty: download them.
    landmark_models: ""
    # Aim along the finger's line alone, as the paper does.
    finger_only: false
    # The least gesture score that a spoken correction may rely on. (0.05 to 1)
    min_score: 0.3
    # How long a gesture must be steady. (0 to 5)
    hold_s: 0.2
    # How far the fingertip may stray in a hold, in hand lengths. (0.05 to 5)
    steady_hands: 0.6
    # Which frames of a hold get regions: the first after hold_s, the middle one of its first
    # second, or three of that second. (onset, first_middle, first_averaged)
    strategy: "onset"
    # The pan-tilt head; none confirms by picture. (none, sim, maestro, jjrobots, joints)
    head: "none"
    # A DETR on ResNet-50: its name on the hub, or a folder.
    people_model: "facebook/detr-resnet-50"
    # The picture is scaled to the area of a square with this side. Larger finds smaller people, but
    # the beam stays off if the detector takes more than about 450 ms. (288 to 1024)
    people_size_px: 320
    # The least score that counts as a person. (0.01 to 0.5)
    people_threshold: 0.3
    # The SigLIP that judges faces under the dot: its name on the hub, or a folder.
    face_model: "google/siglip-base-patch16-224"
    # cpu runs OpenVINO, cuda runs torch, auto takes a GPU if torch can use one. torch is the slow
    # reference: float32 on the CPU. (auto, cpu, cuda, torch)
    device: "auto"
    # CPU threads for each model. (1 to 64)
    threads: 2

/**/regions:
  ros__parameters:
    # SAM 2.1: a hub name or a folder.
    sam_model: "facebook/sam2.1-hiera-tiny"
    # SigLIP: a hub name or a folder.
    feature_model: "google/siglip-base-patch16-224"
    # The side of SAM's input: a multiple of 32. (256 to 1024)
    sam_px: 512
    # OWL-ViT B/32: a hub name or a folder.
    owl_model: "google/owlvit-base-patch32"
    # Boxes near the ray that SAM outlines. (1 to 256)
    prompts: 12
    # A ranker.json from mmec train --model ranker. Empty: the shipped one.
    ranker_weights: ""
    # A further detector, whose boxes join those of OWL-ViT. (none, detr, ultralytics, detectron2)
    detector: "none"
    # The detector's weights. Empty: the pretrained DETR.
    detector_weights: ""
    # The .yaml file of a detectron2 model.
    detector_config: ""
    # The vision_msgs/Detection2DArray topic of a running detector. Empty: none.
    detections: ""
    # Regions that are offered. (1 to 36)
    max_regions: 10
    # Regions that get a SigLIP feature, which is the costliest step. (0 to 36)
    max_features: 3
    # A region with a lower prior gets no feature. (0 to 1)
    feature_prior: 0.02
    # Nor does a region whose prior is less than this share of the best one's. (0 to 1)
    feature_ratio: 0.15
    # Take every region that touches the paper's fan as equally likely.
    hard_fan: false
    # The tf frame of all 3D results. Empty: the camera's optical frame.
    target_frame: ""
    # cpu runs OpenVINO, cuda runs torch, auto takes a GPU if torch can use one. torch is the slow
    # reference: float32 on the CPU. (auto, cpu, cuda, torch)
    device: "auto"
    # CPU threads for each model. (1 to 64)
    threads: 2

/**/correction:
  ros__parameters:
    # The T5 that weights was trained on: a hub name or a folder.
    backbone: "google/flan-t5-small"
    # A file that mmec train wrote; empty for the shipped one.
    weights: ""
    # The SigLIP that describes the regions: a hub name or a folder.
    feature_model: "google/siglip-base-patch16-224"
    # An answer counts as a yes only if it is at least this likely. (0.5 to 1)
    yes_probability: 0.9
    # The MiniLM of the remark classifier: its hub name, or a folder with a copy.
    sentence_model: "sentence-transformers/all-MiniLM-L6-v2"
    # cpu runs OpenVINO, cuda runs torch, auto takes a GPU if torch can use one. torch is the slow
    # reference: float32 on the CPU. (auto, cpu, cuda, torch)
    device: "auto"
    # CPU threads for each model. (1 to 64)
    threads: 2

/**/dialog:
  ros__parameters:
    # A gesture may end this long before the correction is heard. (0 to 60)
    before_s: 6.0
    # Wait this long for a gesture before asking the person to point. (0 to 60)
    after_s: 2.0
    # Give up after this long without a gesture or an answer. (0.5 to 600)
    timeout_s: 20.0
    # An utterance that is not understood by then goes to command. (0.1 to 60)
    understand_timeout_s: 1.8
    # Candidates to show for one gesture before asking to point again. (1 to 10)
    max_tries: 10
    # Remember the name of a corrected object.
    learn: true
    # The tf frame of all 3D results. Empty: the camera's optical frame.
    target_frame: ""
    # The voice node runs, and the dialog waits for it to start.
    voice: false

/**/reference:
  ros__parameters:
    # The file of learned objects, or temporary. Empty: MMEC_STORE, else temporary for the demo and
    # recordings, else objects.sqlite in the user's data folder.
    store: ""
    # DINOv2, which knows learned objects again: a hub name or a folder.
    look_model: "facebook/dinov2-small"
    # The word embeddings: a hub name or a folder.
    word_model: "sentence-transformers/all-MiniLM-L6-v2"
    # The same SigLIP as in the regions node.
    feature_model: "google/siglip-base-patch16-224"
    # A folder with a spaCy pipeline. Empty: download one.
    parser_model: ""
    # The state machine's weights. Empty: the shipped ones.
    machine_weights: ""
    # cpu runs OpenVINO, cuda runs torch, auto takes a GPU if torch can use one. torch is the slow
    # reference: float32 on the CPU. (auto, cpu, cuda, torch)
    device: "auto"
    # CPU threads for each model. (1 to 64)
    threads: 2

/**/laser:
  ros__parameters:
    # The image topic, raw or compressed.
    image: "camera/image_raw"
    # The camera info topic. Empty: the one beside image.
    camera_info: ""
    # The depth topic, or none. Empty: the camera's own is found.
    depth: ""
    # Which edge of the image is up in the room. auto asks tf, and the person's posture. (auto, top,
    # left, bottom, right)
    image_up: "auto"
    # The pan-tilt head; none confirms by picture. (none, sim, maestro, jjrobots, joints)
    head: "none"
    # The camera rides on the head, or is fixed. (head, fixed)
    camera: "head"
    # The serial port of a maestro or jjrobots head.
    port: ""
    # The command port of a separate Maestro that switches the beam.
    beam_port: ""
    # The images show the room as it is now. A real beam needs this; source sets it.
    live_camera: false
    # The longest time that one request lights. (1 to 10)
    beam_s: 4.0
    # shared: image stamps are on this host's clock, and a real beam stays off if they are late or
    # early. own: a frame's age counts from its arrival, plus camera_latency_s. (shared, own)
    camera_clock: "shared"
    # The time from a frame's exposure to its arrival. (0.02 to 0.25)
    camera_latency_s: 0.05
    # The horizontal field of view, where camera_info gives none. (25 to 150)
    fov_deg: 65.0
    # How far the beam may be from where it is expected. Added to the margins round people until the
    # dot has been seen there. (1 to 8)
    mount_error_deg: 2.0
    # The distance from the lens to the laser. Widens those margins. (0.02 to 0.3)
    beam_offset_m: 0.02
    # A fixed camera's calibration file. Empty: ~/.config/mmec/calibration_HEAD.json.
    calibration: ""
    # Where the head rests. (-180 to 180)
    watch_pan_deg: 0.0
    # Where the head rests. (-80 to 80)
    watch_tilt_deg: 0.0
    # The limit to the right. (-180 to 180)
    pan_min_deg: -45.0
    # The limit to the left. (-180 to 180)
    pan_max_deg: 45.0
    # The limit downward. (-85 to 85)
    tilt_min_deg: -45.0
    # The limit upward. (-85 to 85)
    tilt_max_deg: 45.0
    # The device counts pan positive to the right.
    invert_pan: false
    # The device counts tilt positive downward.
    invert_tilt: false
    # The speed limit of maestro, joints and sim. (10 to 600)
    speed_deg_s: 150.0
    # The wait after a move, before the head counts as still. (0.02 to 2)
    settle_s: 0.08
    # maestro: the pan servo. (0 to 23)
    pan_channel: 0
    # maestro: the tilt servo. (0 to 23)
    tilt_channel: 1
    # The Maestro output that switches the beam. (0 to 23)
    beam_channel: 2
    # maestro: the pulse at 0°. (500 to 2500)
    servo_center_us: 1500.0
    # maestro: the servos' scale. (2 to 20)
    servo_us_per_deg: 10.0
    # jjrobots: the board's first axis is tilt.
    swap_axes: false
    # jjrobots: speed and acceleration. (1 to 100)
    speed_percent: 50
    # joints: the pan joint's name.
    pan_joint: "pan_joint"
    # joints: the tilt joint's name.
    tilt_joint: "tilt_joint"
    # joints: the controller's command topic.
    trajectory_topic: "joint_trajectory_controller/joint_trajectory"
    # How far the camera is off the head, and the beam off the camera. (0 to 8)
    sim_mount_error_deg: 2.0
    # The play in each axis. (0 to 3)
    sim_backlash_deg: 0.4
    # The share by which each axis turns too far. (-0.1 to 0.1)
    sim_scale_error: 0.03
    # How far the laser sits below the lens. (0 to 0.2)
    sim_beam_offset_m: 0.02
    # Chooses the directions of the mounting errors. (0 to 2.14748e+09)
    sim_seed: 0

/**/voice:
  ros__parameters:
    # The voice node runs, and the dialog waits for it to start.
    voice: false
    # An ALSA device from arecord -L, or the path of a sound or video file. Empty: the sound track
    # of a video source that has one, else default.
    microphone: ""
    # The file whose sound track an empty microphone takes; source sets it.
    video: ""
    # A command that speaks its standard input, and ends when it has. Empty: stay silent.
    speaker: "espeak-ng -v en-us"
    # An English-only Whisper: its name on the hub, or a folder.
    whisper_model: "openai/whisper-base.en"
    # Names to expect, besides the learned ones, between commas.
    vocabulary: ""
    # The silence that ends an utterance. (0.25 to 3)
    pause_s: 0.55
    # The least chance of speech that starts an utterance. (0.2 to 0.95)
    speech_threshold: 0.5
    # cpu runs OpenVINO, cuda runs torch, auto takes a GPU if torch can use one. torch is the slow
    # reference: float32 on the CPU. (auto, cpu, cuda, torch)
    device: "auto"
    # CPU threads for each model. (1 to 64)
    threads: 2

/**/console:
  ros__parameters:
    # The image topic, raw or compressed.
    image: "camera/image_raw"
    # The camera info topic. Empty: the one beside image.
    camera_info: ""
    # The depth topic, or none. Empty: the camera's own is found.
    depth: ""
    # Which edge of the image is up in the room. auto asks tf, and the person's posture. (auto, top,
    # left, bottom, right)
    image_up: "auto"
    # The console node runs.
    console: false
    # The IPv4 address to listen on. Any but loopback needs a token.
    console_address: "127.0.0.1"
    # The port; 0 takes a free one. (0 to 65535)
    console_port: 8780
    # The token to require. Empty: none on loopback, else one that mmec makes and keeps.
    console_token: ""

/**/recorder:
  ros__parameters:
    # The image topic, raw or compressed.
    image: "camera/image_raw"
    # The camera info topic. Empty: the one beside image.
    camera_info: ""
    # The depth topic, or none. Empty: the camera's own is found.
    depth: ""
    # Which edge of the image is up in the room. auto asks tf, and the person's posture. (auto, top,
    # left, bottom, right)
    image_up: "auto"
    # The folder for a bag of each correction. Empty: none is recorded.
    record: ""
    # Recording stops when the folder holds this much. Nothing is deleted. (1 to 1e+07)
    record_limit_mb: 5000
    # A bag starts this long before the correction is heard. (1 to 60)
    record_before_s: 8.0
    # The most frames a second to keep. (1 to 60)
    record_rate_hz: 15.0

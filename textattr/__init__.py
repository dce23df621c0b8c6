"""Find which ad wording works, whoever the ad is by."""

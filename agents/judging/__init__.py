"""What every judge of win chances builds on: known results, sure wins, compiled judges and intervals."""

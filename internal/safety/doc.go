// Package safety holds the property test of machines under GCP's own faults. It has no code but the test.
// The test of every kind is in nodes/gcp/internal/property.
//
// Each seed is a story: a random recipe is brought up, and then edited, disturbed and run again and again, through
// the public API, the real gcloud and the sandbox. The judge knows the recipe's text and what the sandbox holds,
// and nothing of how salmon plans.
//
//	go test ./internal/safety                        # one story
//	go test ./internal/safety -soak 30m -timeout 1h  # one after another, for that long
//	go test ./internal/safety -seed 17 -v            # one story, told in full
package safety

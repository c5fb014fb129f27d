// Package property has only tests. For every kind, they check that salmon loses nothing and never wrongly says ok.
//
// Each seed is a story: a recipe is brought up, and then edited, disturbed and run again and again, with the real
// loader, engine, driver and kinds. The recipes are the conformance cases, so a new kind joins with its case.
// The cloud is in memory, and answers with what real gcloud printed for each node, which `make recordings` writes
// to testdata. One story also runs through real gcloud and the sandbox, and checks that the two clouds agree.
// The judge knows the recipe's text and what the cloud holds, and nothing of how salmon plans.
//
//	go test ./nodes/gcp/internal/property                        # the usual seeds
//	go test ./nodes/gcp/internal/property -soak 30m -timeout 1h  # new seeds, for that long
//	go test ./nodes/gcp/internal/property -seed 17 -v            # one story, told in full
//	go test ./nodes/gcp/internal/property -seed 18 -v -real      # the same through gcloud, for a multiple of 3
package property

package kind

// A Delete says what deleting a resource of a kind involves. The zero one is the safest:
// the delete takes delete-data, and is refused while anything uses the resource.
type Delete struct {
	// Never says why salmon deletes none.
	Never string
	// Loses says what goes with the resource, for plans.
	Loses string
	// Data says what this one holds that cannot be made again, or returns "". Losing that takes delete-data.
	// If it is nil, every delete does.
	Data func(Observed) string

	// UsersAt is the JSON path at which GCP lists what uses the resource. Without it, users are found by their keys.
	UsersAt string
	// Guarded says that GCP refuses to delete one that is in use, but by a [Field.Loose] key.
	Guarded bool
	// TakesAlong is the kind of what a delete may take with it, and so has to read.
	TakesAlong string

	// A child, or a part, goes with the delete of what holds it and gets no call of its own, unless it says
	// that its parent cannot be deleted from under it, or that it is better deleted separately.
	HoldsParent, Separately bool
}

// NoData is the Data of a kind whose resources can be made again from the recipe.
func NoData(Observed) string { return "" }

//go:build race

package property

// The race detector makes a story about ten times as slow.
const usualStories = 12

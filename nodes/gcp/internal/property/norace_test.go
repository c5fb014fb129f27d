//go:build !race

package property

const usualStories = 120

//go:build !race

package property

const usualStories = 200

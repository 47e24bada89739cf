package ingest

import (
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mathclaim/mcl/object"
)

// A filter picks records by their names, aliases, tags or files.
type filter struct {
	include, exclude []string
	// byFile means that every include pattern names files, so others need no reading.
	byFile bool
}

func newFilter(o Options, files []string) (filter, error) {
	for _, pattern := range slices.Concat(o.Include, o.Exclude) {
		if !doublestar.ValidatePattern(pattern) {
			return filter{}, object.Invalidf("%q is not a glob pattern", pattern).WithRemedy("close its brackets and braces")
		}
	}
	byFile := len(o.Include) > 0 && !slices.ContainsFunc(o.Include, func(pattern string) bool {
		return !slices.ContainsFunc(files, func(file string) bool { return matches([]string{pattern}, fileKeys(file)) })
	})
	return filter{o.Include, o.Exclude, byFile}, nil
}

func fileKeys(file string) []string { return []string{file, path.Base(file)} }

func (f filter) skipsFile(file string) bool {
	return matches(f.exclude, fileKeys(file)) || f.byFile && !matches(f.include, fileKeys(file))
}

func (f filter) takes(r *Record) bool {
	if r.cited || len(f.include)+len(f.exclude) == 0 {
		return true
	}
	main := r.entities[0]
	keys := slices.Concat(fileKeys(r.File), []string{main.Name, r.Origin.ID}, main.Aliases, main.Tags)
	return !matches(f.exclude, keys) && (len(f.include) == 0 || matches(f.include, keys))
}

func matches(patterns, keys []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return key != "" && doublestar.MatchUnvalidated(pattern, key) })
	})
}

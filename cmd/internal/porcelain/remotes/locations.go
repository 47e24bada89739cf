package remotes

import (
	"encoding/json"
	"slices"

	"github.com/mathclaim/mcl/refs"
)

// Locations replaces each remote's name among words by its URL. With no words, it lists every remote.
func Locations(store *refs.Reader, words []string) ([]string, error) {
	locations := slices.Clone(words)
	for row, err := range store.Local(remoteTable).Scan(nil) {
		var named remote
		if err == nil {
			err = json.Unmarshal(row.Value, &named)
		}
		if err != nil {
			return nil, err
		}
		if at := slices.Index(words, named.Name); at >= 0 {
			locations[at] = named.URL
		} else if len(words) == 0 {
			locations = append(locations, named.URL)
		}
	}
	return locations, nil
}

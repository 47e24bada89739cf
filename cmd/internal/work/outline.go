package work

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Outline renders a value's JSON as YAML, which is easier on the eye.
func Outline(value any) string {
	encoded, err := MarshalJSON(value)
	var document yaml.Node
	if err != nil || yaml.Unmarshal(encoded, &document) != nil {
		return string(encoded)
	}
	for pending := []*yaml.Node{&document}; len(pending) > 0; pending = slices.Concat(pending[1:], pending[0].Content) {
		pending[0].Style = 0
	}
	var outline strings.Builder
	encoder := yaml.NewEncoder(&outline)
	encoder.SetIndent(2)
	if encoder.Encode(&document) != nil || encoder.Close() != nil {
		return string(encoded)
	}
	return outline.String()
}

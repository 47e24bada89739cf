package canon

import "testing"

// The expected texts are what Python 3 prints for these inputs.
func TestMarshalWritesWhatPythonWrites(t *testing.T) {
	for input, want := range map[string]string{
		`{"b": 1.0, "a": 1, "é": 1e-5, "Z": 1E2}`:                `{"Z":100.0,"a":1,"b":1.0,"é":1e-05}`,
		`{"x": [0.00010, 1e16, -0.0, 123456789012345678901234]}`: `{"x":[0.0001,1e+16,-0.0,123456789012345678901234]}`,
		`{"s": "<&>\u2028\u007f\u0001\n\/\"", "n": null}`:        "{\"n\":null,\"s\":\"<&>\u2028\x7f\\u0001\\n/\\\"\"}",
	} {
		value, err := Parse([]byte(input))
		if err != nil {
			t.Fatal(err)
		}
		if got := string(Marshal(value)); got != want {
			t.Errorf("%s\n got %s\nwant %s", input, got, want)
		}
	}
}

func TestShapeNamesTheFieldAtFault(t *testing.T) {
	const shape Shape = "id! n:int? tags:[] state:open|closed"
	for input, want := range map[string]string{
		`{"n": 1}`:                     "id is missing",
		`{"id": "a", "n": 1.5}`:        "n must be null or a whole number",
		`{"id": "a", "tags": ["", 1]}`: "tags must be an array, each item text",
		`{"id": "a", "state": "ajar"}`: "state must be one of open, closed",
		`{"id": "a", "n": "int"}`:      "n must be null or a whole number",
	} {
		value, _ := Parse([]byte(input))
		if _, err := shape.Check(value); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", input, err, want)
		}
	}
}

package object

import (
	"slices"
	"strings"
)

// An Enum is a string type with a closed set of values. Schemas, command help
// and input checks are generated from the set.
type Enum interface{ Values() []string }

func valuesOf[E ~string](values ...E) []string {
	names := make([]string, len(values))
	for i, v := range values {
		names[i] = string(v)
	}
	return names
}

// checkEnum refuses a value outside its set.
func checkEnum[E interface {
	~string
	Enum
}](field string, value E) error {
	if values := value.Values(); !slices.Contains(values, string(value)) {
		return Invalidf("%q is not a valid %s", string(value), field).WithRemedy("use one of: %s", strings.Join(values, ", "))
	}
	return nil
}

// checkOptionalEnum is checkEnum for a field that may be left empty.
func checkOptionalEnum[E interface {
	~string
	Enum
}](field string, value E) error {
	if value == "" {
		return nil
	}
	return checkEnum(field, value)
}

// require refuses a field that is not set.
func require(kind Kind, field string, isSet bool) error {
	if isSet {
		return nil
	}
	return Invalidf("the %s has no %s", kind, field).WithRemedy("give its %s", field)
}

func hasText(text string) bool { return strings.TrimSpace(text) != "" }

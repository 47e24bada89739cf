package lean

import (
	"strings"
	"testing"
)

func TestTheHelpersCoreImportsNoneOfItsTools(t *testing.T) {
	units, err := helperUnits()
	if err != nil {
		t.Fatal(err)
	}
	imports := 0
	for _, u := range units {
		if !strings.HasPrefix(u.path, "Mcl/Core/") {
			continue
		}
		for _, imported := range u.imports {
			imports++
			if !strings.HasPrefix(imported.path, "Mcl/Core/") {
				t.Errorf("%s imports %s", u.path, imported.path)
			}
		}
	}
	if imports == 0 {
		t.Fatal("no import of the core was found")
	}
}

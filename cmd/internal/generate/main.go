// Command generate writes the files that follow from the code: the JSON
// Schemas, the command reference, and the listings of what mcl offers.
// Run it from the root of the source tree.
package main

import (
	"flag"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/mathclaim/mcl/cmd/internal/workspace"
)

// Where the files go, from the root of the source tree.
const (
	schemaDir     = "schemas"
	referenceFile = "docs/commands.md"
	listingDir    = "fixtures/golden"
	// promisedDirs, with a format's number, keeps the listings as they were when that was released.
	promisedDirs = "fixtures/golden/format-"

	apiListing     = "api.txt"
	commandListing = "commands.txt"
)

func main() {
	record := flag.Bool("record", false, "also record the listings of the newest format, which later releases are held to")
	flag.Parse()
	if err := run(*record); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func run(record bool) error {
	files, err := generate(".")
	if err != nil {
		return err
	}
	if record {
		for _, name := range []string{apiListing, commandListing} {
			files[path.Join(fmt.Sprint(promisedDirs, workspace.Format), name)] = files[path.Join(listingDir, name)]
		}
	}
	for _, name := range leftovers(".", files) {
		if err := os.Remove(name); err != nil {
			return err
		}
	}
	for name, content := range files {
		if err := os.MkdirAll(path.Dir(name), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(name, content, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// generate returns each file's content by its path.
func generate(root string) (map[string][]byte, error) {
	api, err := listAPI(root)
	if err != nil {
		return nil, err
	}
	files, err := schemaFiles(root)
	if err != nil {
		return nil, err
	}
	codes, err := errorCodes(root)
	if err != nil {
		return nil, err
	}
	if files[openAPIFile], err = openAPI(root); err != nil {
		return nil, err
	}
	files[referenceFile] = append(reference(), codes...)
	files[path.Join(listingDir, apiListing)] = api.bytes()
	files[path.Join(listingDir, commandListing)] = listCommands().bytes()
	return files, nil
}

// leftovers lists the schemas on disk that nothing generates any more.
func leftovers(root string, files map[string][]byte) (names []string) {
	for _, dir := range []string{schemaDir, resultDir} {
		found, _ := filepath.Glob(filepath.Join(root, dir, "*"+schemaSuffix))
		for _, file := range found {
			if name := path.Join(dir, filepath.Base(file)); files[name] == nil {
				names = append(names, name)
			}
		}
	}
	return names
}

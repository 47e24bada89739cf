package main

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/mathclaim/mcl/cmd/internal/cli"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
)

// A file is one member of an archive.
type file struct {
	name    string
	mode    fs.FileMode
	content []byte
}

// sharedFiles returns what every archive holds beside the program.
func sharedFiles(root string) ([]file, error) {
	var files []file
	for _, name := range []string{"LICENSE", "README.md"} {
		content, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			return nil, err
		}
		files = append(files, file{name, 0o644, content})
	}
	scripts, errScripts := completions(cli.Root())
	pages, errPages := manPages(cli.Root())
	return append(append(files, scripts...), pages...), errors.Join(errScripts, errPages)
}

func completions(root *cobra.Command) ([]file, error) {
	var bash, zsh, fish, powerShell bytes.Buffer
	err := errors.Join(
		root.GenBashCompletionV2(&bash, true), root.GenZshCompletion(&zsh),
		root.GenFishCompletion(&fish, true), root.GenPowerShellCompletionWithDesc(&powerShell),
	)
	return []file{
		{"completions/mcl.bash", 0o644, bash.Bytes()}, {"completions/_mcl", 0o644, zsh.Bytes()},
		{"completions/mcl.fish", 0o644, fish.Bytes()}, {"completions/mcl.ps1", 0o644, powerShell.Bytes()},
	}, err
}

// manPages returns a page for a command and for each one below it.
func manPages(command *cobra.Command) ([]file, error) {
	command.DisableAutoGenTag = true
	command.Long = literal(command.Long)
	var page bytes.Buffer
	if err := doc.GenMan(command, &doc.GenManHeader{Source: "mcl " + porcelain.Version, Manual: "mcl manual"}, &page); err != nil {
		return nil, err
	}
	pages := []file{{"man/man1/" + strings.ReplaceAll(command.CommandPath(), " ", "-") + ".1", 0o644, page.Bytes()}}
	for _, child := range command.Commands() {
		if !child.IsAvailableCommand() {
			continue
		}
		below, err := manPages(child)
		if err != nil {
			return nil, err
		}
		pages = append(pages, below...)
	}
	return pages, nil
}

var markup = strings.NewReplacer(`\`, `\\`, "*", `\*`, "_", `\_`, "<", `\<`, "`", "'")

// literal keeps help text as it is on its way through Markdown. A paragraph
// with indented lines is a table, and keeps its layout.
func literal(help string) string {
	paragraphs := strings.Split(help, "\n\n")
	for i, paragraph := range paragraphs {
		if strings.Contains("\n"+paragraph, "\n  ") {
			paragraphs[i] = "```\n" + paragraph + "\n```"
		} else {
			paragraphs[i] = markup.Replace(paragraph)
		}
	}
	return strings.Join(paragraphs, "\n\n")
}

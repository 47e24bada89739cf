package inspect

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
)

// namesPerRound bounds how many blocks a batch holds in memory.
const namesPerRound = 256

// CatBatch answers the names that have arrived on all cores, and in order.
func CatBatch(ctx context.Context, view index.View, from io.Reader, to io.Writer) error {
	input := bufio.NewReaderSize(from, 64<<10)
	answers := make([]bytes.Buffer, runtime.GOMAXPROCS(0))
	for ctx.Err() == nil {
		names, readErr := waitingNames(input)
		var group errgroup.Group
		for i, share := range slices.Collect(slices.Chunk(names, len(names)/len(answers)+1)) {
			group.Go(func() error { return catEach(view, &answers[i], share) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
		for i := range answers {
			if _, err := answers[i].WriteTo(to); err != nil {
				return err
			}
		}
		if errors.Is(readErr, io.EOF) {
			return nil
		} else if readErr != nil {
			return readErr
		}
	}
	return ctx.Err()
}

// waitingNames waits for one line only, since a caller may want each answer before it asks again.
func waitingNames(input *bufio.Reader) (names []string, err error) {
	for {
		line, err := input.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			return names, object.Errorf(object.BadInput, object.CodeLimit, "a line is longer than any name").WithRemedy("give one name a line")
		}
		if name := strings.TrimSpace(strings.TrimPrefix(string(line), "\ufeff")); name != "" {
			names = append(names, name)
		}
		if pending, _ := input.Peek(input.Buffered()); err != nil || len(names) == namesPerRound || bytes.IndexByte(pending, '\n') < 0 {
			return names, err
		}
	}
}

func catEach(from index.View, out *bytes.Buffer, names []string) error {
	for _, name := range names {
		switch block, err := readBlock(from, name); {
		case err == nil:
			fmt.Fprintf(out, "%s %s %d\n", block.CID, typeOf(block), len(block.Data))
			out.Write(block.Data)
			out.WriteByte('\n')
		case object.HasCode(err, object.CodeNotFound) || object.HasCode(err, object.CodeMissingObject):
			fmt.Fprintf(out, "%s missing\n", text.Sanitize(name))
		case object.HasCode(err, work.CodeAmbiguousName) || object.HasCode(err, object.CodeConflict):
			fmt.Fprintf(out, "%s ambiguous\n", text.Sanitize(name))
		default:
			return err
		}
	}
	return nil
}

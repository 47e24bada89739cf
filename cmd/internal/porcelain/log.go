package porcelain

import (
	"context"
	"io"
	"log/slog"
	"os"
	"time"

	"github.com/google/uuid"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
)

const maxLogSize = 16 << 20

// Log records one operation as a line of JSON. The daemon logs to its store;
// MCL_LOG names another file, "stderr" or "off", for any command. Error
// messages are left out, since they quote their input.
func (s *Session) Log(operation string, started time.Time, exit int, err error) {
	to := s.Getenv("MCL_LOG")
	if to == "" && s.Host.Lasting && s.Root != "" {
		to = s.Root.Path("log.jsonl")
	}
	if to == "" || to == "off" {
		return
	}
	level, code := slog.LevelInfo, ""
	if err != nil {
		failure := work.AsError(err)
		level, code, exit = slog.LevelWarn, failure.Code, int(failure.Class)
	}
	if exit == int(object.Unknown) {
		level = slog.LevelError
	}
	record := slog.NewRecord(time.Now().UTC(), level, "", 0)
	record.Add("operation", operation, "request", uuid.NewString(), "actor", s.Actor.Name, "agent", s.Agent)
	if !s.Trail.Run.IsZero() {
		record.Add("run", s.Trail.Run)
	}
	record.Add("objects", s.Trail.Touched(), "duration_ms", float64(time.Since(started).Microseconds())/1000,
		"result", []string{"yes", "no", "bad_input", "unknown"}[min(max(exit, 0), 3)], "error_code", code)
	var out io.Writer = logFile{to, s.Root}
	if to == "stderr" {
		out = s.Stderr
	}
	_ = slog.NewJSONHandler(out, &slog.HandlerOptions{ReplaceAttr: dropMessage}).Handle(context.Background(), record) // a full disk fails no request twice
}

func dropMessage(_ []string, attribute slog.Attr) slog.Attr {
	if attribute.Key == slog.MessageKey {
		return slog.Attr{}
	}
	return attribute
}

// A logFile is opened for each line, so that any process can add to it or move it.
type logFile struct {
	path string
	root workspace.Root
}

func (l logFile) Write(line []byte) (int, error) {
	if info, err := os.Stat(l.path); err == nil && info.Size() > maxLogSize && l.path == l.root.Path("log.jsonl") {
		_ = os.Rename(l.path, l.path+".1")
	}
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }()
	return file.Write(line)
}

package main

import "os"

// peakMemory is not measured on Windows.
func peakMemory(*os.ProcessState) int64 { return 0 }

func forgetPeakMemory() {}

// The types of the page's data, and of what the scripts make of it. This file holds no code.

// What xhpcg puts into the page. docs/sweeps.md describes these keys.

/**
 * @template T
 * @typedef {[index: number, value: T][]} Curve A long list, thinned out.
 */

/** @typedef {{seconds: number, bytes?: number, gbs?: number}} Cost */
/** @typedef {{level: number, smoother: Cost, residual: Cost, transfer: Cost, halo: Cost}} Level */
/** @typedef {{rank: number, host: string, compute_seconds: number, wait_seconds: number}} RankTimes */
/** @typedef {{solver: string, iterations: number, setup_seconds: number, solve_seconds: number}} Attempt */

/**
 * @typedef {object} Curves
 * @property {Curve<number>} [history] A solve's residuals, from before its first iteration.
 * @property {Curve<number>} [residuals] A run's residuals, from after its first iteration.
 * @property {Curve<number>} [reference_residuals]
 * @property {Curve<number>} [set_gflops]
 * @property {Curve<RankTimes>} [rank_times]
 */

/**
 * @typedef {object} Host The figures of one screened node or GPU, which are null if its run failed.
 * @property {string} host
 * @property {string | null} gpu
 * @property {string} status
 * @property {string} reason
 * @property {number | null} gflops
 * @property {number | null} stream_gbs
 * @property {number | null} share_of_median
 * @property {number | null} drift
 * @property {number | null} residual
 * @property {number | null} watts
 */

/**
 * @typedef {object} Coupling How all hosts together compare with the slowest alone.
 * @property {string} slowest_host
 * @property {number} ideal_gflops
 * @property {number} share_of_ideal
 * @property {number} network_cost
 */

/**
 * @typedef {object} Screening
 * @property {string} unit
 * @property {string} rule
 * @property {number} median_gflops
 * @property {number} median_stream_gbs
 * @property {string} exclude
 * @property {Coupling | null} coupled
 */

/**
 * @typedef {object} Provenance
 * @property {string} started
 * @property {string} hosts
 * @property {string | null} job_id
 * @property {string} version
 * @property {string} commit
 * @property {string} compiler
 * @property {string} flags
 * @property {string} mpi
 * @property {string} kokkos
 * @property {string} device
 * @property {number} ranks
 * @property {number} threads
 * @property {string[]} warnings
 */

/**
 * @typedef {object} RunFigures
 * @property {boolean} submittable
 * @property {string[]} reasons
 * @property {string} format
 * @property {string} ordering
 * @property {string[]} techniques
 * @property {number} equations
 * @property {number} sets
 * @property {number} seconds
 * @property {number | null} drift
 * @property {number} achieved_gbs
 * @property {number} stream_gbs
 * @property {Level[]} levels
 * @property {RankTimes[]} slowest_ranks
 * @property {number} median_compute_seconds
 * @property {string} timed_start
 * @property {string} timed_end
 * @property {number | null} joules
 * @property {number | null} watts
 * @property {number | null} gflops_per_watt
 * @property {Record<string, number>} joules_by_part
 * @property {Screening} screening
 * @property {Host[]} nodes
 */

/**
 * @typedef {object} SolveFigures
 * @property {string} status
 * @property {string} matrix
 * @property {string} solver
 * @property {number} rows
 * @property {number} tolerance
 * @property {number} absolute_tolerance
 * @property {number} setup_seconds
 * @property {number} solve_seconds
 * @property {number} bytes_exchanged
 * @property {Record<string, Cost>} stages
 * @property {Attempt[]} attempts
 * @property {string[]} notes
 */

/**
 * The JSON of a run, a verify or a solve. Any key may be missing, and the page draws what is there.
 * @typedef {Partial<Provenance & RunFigures & SolveFigures & {
 *   iterations: number, residual: number | null, nonzeros: number, kernels: Record<string, Cost>, curves: Curves,
 * }>} Result
 */

/**
 * The keys under which a result has a number.
 * @typedef {keyof {[Key in keyof Result as Result[Key] extends number | null | undefined ? Key : never]: 0}} NumberKey
 */

/** @typedef {'gflops' | 'seconds'} MetricKey */

/**
 * @typedef {Partial<Record<MetricKey | `${MetricKey}_${'min' | 'max'}`, number | null>> & {
 *   axes: Record<string, string>, options: Record<string, string>, problem: string, status: string,
 *   error?: string, repeats: number, spread?: number, result: Result,
 * }} Point Points compete with each other only if their `problem` is the same.
 */

/** @typedef {{title: string, of: string, metric: MetricKey, axes: string[], repeats: number, points: Point[]}} Sweep */

/**
 * @typedef {Record<MetricKey, number | null> & {
 *   started: string, dated_by_file: boolean, hosts: string | null, job_id: string | null, commit: string | null,
 *   status: string, spread: number, relative_speed: number | null, regression: boolean, file: string,
 * }} PastResult
 */

/** @typedef {{title: string, metric: MetricKey, results: PastResult[]}} PastSeries */

/**
 * @typedef {object} Comparison
 * @property {number} threshold_percent
 * @property {string[]} regressions
 * @property {string[]} not_compared
 * @property {PastSeries[]} series
 */

// What the page shows.

/**
 * @typedef {object} Line
 * @property {string} text
 * @property {'headline' | 'passed' | 'warning' | 'failed' | 'bad' | 'note' | 'code'} [tone]
 * @property {string} [detail] This follows the text, in normal weight.
 * @property {Line[]} [folded] A click on the text shows these.
 */

/**
 * @typedef {object} Axis
 * @property {string} title
 * @property {string[]} [labels] With these on its y axis, a figure has a row of bars for each.
 * @property {number[]} [ticks] The axis spans exactly these.
 * @property {'log' | 'count' | 'date'} [kind]
 */

/**
 * @typedef {object} Datum
 * @property {number | null} value
 * @property {number} [at] The place on the x axis. A bar's place is its index.
 * @property {[number, number]} [range] Whiskers span this.
 * @property {boolean} [failed] A cross marks the datum, or the place where it would be.
 * @property {string} [name] The tooltip starts with this.
 */

/** @typedef {{label: string, color: string, data: Datum[], style?: 'dashed' | 'dots'}} Series */

/**
 * @typedef {object} Figure
 * @property {string} title
 * @property {string} note
 * @property {Axis} x
 * @property {Axis} y
 * @property {Series[]} series
 * @property {boolean} [stacked]
 * @property {string[]} [failures] These explain the crosses.
 * @property {string[]} [held] The figure changes with the menus of these names.
 */

/** @typedef {{name: string, options: string[], chosen: number}} Menu */
/** @typedef {{cells: string[], bad: boolean}} TableRow */
/** @typedef {{title: string, columns: {title: string, kind: string}[], rows: TableRow[]}} Table */

/**
 * @typedef {object} View
 * @property {string} title
 * @property {Line[]} lines
 * @property {Menu[]} menus
 * @property {Figure[]} figures
 * @property {Table[]} tables
 * @property {Line[]} footer
 */

export {};

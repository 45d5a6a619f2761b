import { type KeyboardEvent, type PointerEvent, type ReactNode, useState } from 'react';
import { formatDateTime } from '../../ui/format';
import { axisTop } from './axis-ranges';

interface Series {
  readonly name: string;
  readonly shape: 'area' | 'bars' | 'pale-bars';
  readonly values: readonly (number | null)[];
}

interface Props {
  readonly title: string;
  readonly summary: string;
  /** The start of each step. */
  readonly times: readonly number[];
  readonly series: readonly Series[];
  readonly format: (value: number) => string;
}

const HALF_DAY_MS = 12 * 3_600_000;
const ARROW_KEY_STEPS: Record<string, number | undefined> = { ArrowLeft: -1, ArrowRight: 1 };
// A start from the pool takes almost no time, but its bar must still be visible.
const MIN_BAR_HEIGHT = 0.015;

/** In SVG units, each step is 1 wide and the plot is 1 high. */
function SeriesPaths({ series: { shape, values }, top }: { series: Series; top: number }): ReactNode {
  if (shape !== 'area') {
    const bar = (value: number | null, index: number): string =>
      value === null ? '' : `M${index + 0.15} 1v${-Math.max(MIN_BAR_HEIGHT, value / top)}h.7V1z`;
    return <path className={shape} d={values.map(bar).join('')} />;
  }
  const heights = values.map((value) => 1 - (value ?? 0) / top);
  const line = `M0 ${heights[0]}${heights.map((y, index) => `L${index + 0.5} ${y}`).join('')}h.5`;
  return (
    <>
      <path className="area" d={`${line}V1H0z`} />
      <path className="line" d={line} />
    </>
  );
}

export function Chart({ title, summary, times, series, format }: Props): ReactNode {
  const [selected, setSelected] = useState<number>();
  const highest = Math.max(0, ...series.flatMap(({ values }) => values.map((value) => value ?? 0)));
  const top = axisTop(highest);
  const selectStep = (index: number): void => setSelected(Math.max(0, Math.min(times.length - 1, index)));
  const onPointerMove = ({ currentTarget, clientX }: PointerEvent): void => {
    const { left, width } = currentTarget.getBoundingClientRect();
    selectStep(Math.floor(((clientX - left) / width) * times.length));
  };
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    if (ARROW_KEY_STEPS[key]) selectStep((selected ?? times.length) + ARROW_KEY_STEPS[key]);
  };
  const [first = 0, last = 0] = [times[0], times.at(-1)];
  const label = (time: number): string => formatDateTime(time, last - first > HALF_DAY_MS ? 'day' : 'time');
  const selectedValue = ({ values }: Series): string => {
    const value = selected === undefined ? undefined : values[selected];
    return value === undefined ? '' : value === null ? '–' : format(value);
  };

  return (
    <figure className="panel chart" aria-label={title}>
      <figcaption className="spread">
        <h3>{title}</h3>
        <span className="muted small">{summary}</span>
      </figcaption>
      <div className="plot small muted figure">
        <div className="y-axis">
          {[top, top / 2, 0].map((value) => (
            <span key={value}>{value === 0 ? 0 : highest > 0 && format(value)}</span>
          ))}
        </div>
        <svg
          role="img"
          tabIndex={0}
          aria-label={`${title}: ${summary}. The arrow keys read each step.`}
          viewBox={`0 0 ${times.length} 1`}
          preserveAspectRatio="none"
          onPointerMove={onPointerMove}
          onKeyDown={onKeyDown}
          onPointerLeave={() => setSelected(undefined)}
          onBlur={() => setSelected(undefined)}
        >
          <path className="grid" d={[0, 0.5, 1].map((y) => `M0 ${y}H${times.length}`).join('')} />
          {selected !== undefined && <path className="picked" d={`M${selected} 0h1v1h-1z`} />}
          {series.map((each) => (
            <SeriesPaths key={each.name} series={each} top={top} />
          ))}
        </svg>
        <div className="spread x-axis">
          <span>{label(first)}</span>
          <span>{label((first + last) / 2)}</span>
          <span>now</span>
        </div>
      </div>
      <p className="row legend small muted figure" aria-live="polite">
        {series.toReversed().map((each) => (
          <span key={each.name} className={`key ${each.shape}`}>
            {each.name} <strong>{selectedValue(each)}</strong>
          </span>
        ))}
        {selected !== undefined && <span>{formatDateTime(times[selected] ?? last)}</span>}
      </p>
    </figure>
  );
}

import type { ReactNode } from 'react';
import { PageHeading } from './page-heading';
import { SharedFlagsTable } from './shared-flags-table';

export function SharedFlagsPage(): ReactNode {
  return (
    <>
      <PageHeading title="Shared flags" note="Flags of one instance that somebody other than its owner submitted." />
      <div className="stack">
        <SharedFlagsTable />
      </div>
    </>
  );
}

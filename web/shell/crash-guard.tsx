import { Component, type ReactNode } from 'react';
import { messageOf } from '../../core/errors.ts';
import { Notice } from '../components/notice.tsx';
import { Page } from '../components/page.tsx';

interface Props {
  path: string;
  children: ReactNode;
}

interface State {
  path: string;
  message: string | null;
}

/** Keeps a fault in one view from blanking the whole page, until the user goes elsewhere. */
export class CrashGuard extends Component<Props, State> {
  override state: State = { path: this.props.path, message: null };

  static getDerivedStateFromError(error: unknown): Partial<State> {
    return { message: messageOf(error) };
  }

  static getDerivedStateFromProps({ path }: Props, state: State): State {
    return path === state.path ? state : { path, message: null };
  }

  override render(): ReactNode {
    if (this.state.message === null) return this.props.children;
    return (
      <Page title="This view could not be shown">
        <Notice tone="bad" role="alert" title={this.state.message}>
          If the service was upgraded or restarted, reload the page. Your runs are not affected.
        </Notice>
      </Page>
    );
  }
}

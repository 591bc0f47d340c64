import { Toast } from '@base-ui/react/toast';

const manager = Toast.createToastManager();

export function toast(title: string): void {
  manager.add({ title });
}

export function toastProblem({ message }: Error): void {
  manager.add({ title: message, type: 'problem', timeout: 10_000 });
}

export function Toasts() {
  return (
    <Toast.Provider toastManager={manager}>
      <Toast.Viewport className="toasts">
        <Shown />
      </Toast.Viewport>
    </Toast.Provider>
  );
}

function Shown() {
  return Toast.useToastManager().toasts.map((each) => (
    <Toast.Root key={each.id} toast={each} className="toast">
      <Toast.Title render={<p />} />
    </Toast.Root>
  ));
}
